"""The public functions: each reads its inputs, opens the thread pool and calls the layers below."""
