"""Steps that turn descriptors into scores."""
