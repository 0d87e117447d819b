"""HTTP, WebSocket and the web studio."""
