"""Reading the trees and profiles that callers have kept."""
