"""Tables in, figures out. The pages and the report share them."""
