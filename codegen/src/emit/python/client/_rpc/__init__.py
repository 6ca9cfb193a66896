"""The runtime of the client, which is the same for every protocol. Import from `client`, not from here."""
