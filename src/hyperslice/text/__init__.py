"""Words, stems, sentences and syllables."""
