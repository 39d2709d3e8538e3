"""The network of `interest-gru`, with its gradients written out."""
