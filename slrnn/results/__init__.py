"""What a command leaves behind: its folder and its summary."""
