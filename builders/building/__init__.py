"""`zebra-cot build`: planning shards and running them on workers or a cluster."""
