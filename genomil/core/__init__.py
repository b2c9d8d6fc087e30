"""What every other package uses: errors, notes, output, progress and the array backend."""
