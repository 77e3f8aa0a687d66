"""A folder of results: its record, its tables and its journal, and how a run carries on from them."""
