from bayesgrade.cli import main

raise SystemExit(main())
