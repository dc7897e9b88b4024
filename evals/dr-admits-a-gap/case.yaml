schema_version: "1.1"
name: dr-admits-a-gap
context:
  scaffold_script: scaffold.sh
