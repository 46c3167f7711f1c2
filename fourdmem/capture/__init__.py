"""Notes that nobody had to store: what a conversation asked, did and concluded.

A client's hook, or a line of its log (`logs`), gives a `Message`. A `Conversation` turns messages
into entries. Those wait in the `journal`, which is quick to write, until `intake` stores them.
"""
