"""The facts of a store: triples that age. They belong to no plan, and all agents share them."""
