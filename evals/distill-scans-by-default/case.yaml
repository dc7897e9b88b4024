schema_version: "1.1"
name: distill-scans-by-default
context:
  scaffold_script: scaffold.sh
