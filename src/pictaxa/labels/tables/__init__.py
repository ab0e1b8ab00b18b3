"""Tables as people save them: their cells, the photos that their rows name, and their columns of facts."""
