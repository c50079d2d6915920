"""What is known of a result, as typed values. Every output only renders these."""
