"""Linear and integer programs about planes, solved in integers."""
