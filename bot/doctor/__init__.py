"""What `prgate doctor` checks, one file each."""
