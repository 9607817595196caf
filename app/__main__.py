from cubecut.cli.main import main

main()
