"""Reading whole sources into the index, and keeping them current."""
