schema_version: "1.1"
name: deep-research-cites-real-lines
context:
  scaffold_script: scaffold.sh
