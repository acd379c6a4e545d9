"""The records of other systems, told by their shape: Debezium and Kafka Connect, and three social networks."""
