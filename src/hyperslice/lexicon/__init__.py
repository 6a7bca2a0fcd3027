"""WordNet and ontologies: from a word to weighted related words."""
