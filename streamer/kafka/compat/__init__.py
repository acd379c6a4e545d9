"""Every patch of Faust or aiokafka. tests/kafka/test_batching.py fails if an upgrade moves what they override."""
