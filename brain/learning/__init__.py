"""What teaches the network: exploration, the critic, the broadcast signal and sleep."""
