"""From a table of cells to Responses: roles, codes and questions."""
