"""One module per subcommand: options in, one call of the public function, output written."""
