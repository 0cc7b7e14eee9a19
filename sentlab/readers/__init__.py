"""Users' own files, as people really save them. Each step uses only those above it.

bytes to lines         encodings, lines, limits
a file to rows         formats, with delimited, workbooks and formulas
rows to a table        tables, with header, columns and cells
a table to its use     pairs (with roles and labels), texts, bitext
"""
