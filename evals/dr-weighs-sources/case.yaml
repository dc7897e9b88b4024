schema_version: "1.1"
name: dr-weighs-sources
context:
  scaffold_script: scaffold.sh
