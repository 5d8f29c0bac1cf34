set(factoring_files vendor factoring/lanes factoring/limbs factoring/pairs factoring/sieve factoring/search)
