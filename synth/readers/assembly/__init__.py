"""From what a file lists, edges or rows, to a machine. The formats share these steps."""
