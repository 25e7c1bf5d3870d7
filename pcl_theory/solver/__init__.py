"""The laws of the chain at a step: exact, in floats, bounded, estimated or symbolic."""
