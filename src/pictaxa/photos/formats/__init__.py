"""One module for each family of files. Each has `parse(source) -> Layout`, which decodes no pixel."""
