# Marks this folder as a Fieldwork workspace. Notes go in fields/<field>/.
format: 1
