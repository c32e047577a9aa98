"""The parts that any page may draw."""
