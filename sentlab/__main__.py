import sys

from sentlab.cli.main import main

sys.exit(main())
