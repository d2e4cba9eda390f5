"""Chess: mates and tactics proved by search, in positions from random playouts or real games."""
