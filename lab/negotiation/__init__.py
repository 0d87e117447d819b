"""Negotiation episodes, from configs in the form that NegotiationGym reads."""
