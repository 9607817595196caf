"""From what users write to exact objects. Nothing here evaluates their text as code."""
