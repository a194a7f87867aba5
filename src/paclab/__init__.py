"""paclab"""
