"""Long jobs that write in many short transactions, so that other writers are not kept waiting."""
