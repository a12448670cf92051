"""The tools that Netling is measured against, each in its strongest form."""
