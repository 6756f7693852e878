"""Every fault in a CorefUD file, and dropping the sentences that have one."""
