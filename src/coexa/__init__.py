"""Gene co-expression modules that can be trusted."""
