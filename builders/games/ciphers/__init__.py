"""Four classical ciphers, each with an enciphering task and a deciphering task."""
