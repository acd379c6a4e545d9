"""Every patch of Faust or aiokafka. tests/kafka/compat fails if an upgrade moves what they override."""
