from firemap.cli import main

main()
