"""BAGEL (Deng et al., 2025): one transformer that writes tokens and draws by flow matching."""
