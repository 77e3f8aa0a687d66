"""Networks and agents in tables: delimited text and workbooks."""
