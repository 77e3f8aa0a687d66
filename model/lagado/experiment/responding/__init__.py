"""`lagado.respond`: what an agent makes of reports that are given, such as those that people were shown."""
