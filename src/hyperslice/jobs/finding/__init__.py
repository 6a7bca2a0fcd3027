"""The parts of `find`: its plan, its starting points, its link orders and its two ways of choosing text."""
