"""Every patch of Faust or aiokafka. A test fails if an upgrade moves what they override."""
