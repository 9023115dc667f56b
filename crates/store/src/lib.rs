//! Durable, ordered bytes: a journal in front of sled.
