"""A society's state as arrays, tables and files, from either driver."""
