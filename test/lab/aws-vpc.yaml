HeatTemplateFormatVersion: '2012-12-12'
Resources:
  Vpc: {Type: 'AWS::EC2::VPC', Properties: {CidrBlock: 10.79.0.0/16}}
  Subnet: {Type: 'AWS::EC2::Subnet', Properties: {VpcId: {Ref: Vpc}, CidrBlock: 10.79.1.0/24, AvailabilityZone: nova}}
  Table: {Type: 'AWS::EC2::RouteTable', Properties: {VpcId: {Ref: Vpc}}}
  Routed: {Type: 'AWS::EC2::SubnetRouteTableAssociation', Properties: {RouteTableId: {Ref: Table}, SubnetId: {Ref: Subnet}}}
  Gateway: {Type: 'AWS::EC2::InternetGateway'}
  Attached: {Type: 'AWS::EC2::VPCGatewayAttachment', Properties: {VpcId: {Ref: Vpc}, InternetGatewayId: {Ref: Gateway}}}
  Firewall: {Type: 'AWS::EC2::SecurityGroup', Properties: {GroupDescription: Web}}
  Port:
    Type: AWS::EC2::NetworkInterface
    Properties: {SubnetId: {Ref: Subnet}, PrivateIpAddress: 10.79.1.9, GroupSet: [{Ref: Firewall}]}
  Server: {Type: 'AWS::EC2::Instance', Properties: {ImageId: cirros, InstanceType: m1.tiny, NetworkInterfaces: [{Ref: Port}]}}
  Address: {Type: 'AWS::EC2::EIP'}
  Pointed:
    Type: AWS::EC2::EIPAssociation
    Properties: {EIP: {Ref: Address}, InstanceId: {Ref: Server}}
  Launch: {Type: 'AWS::AutoScaling::LaunchConfiguration', Properties: {ImageId: cirros, InstanceType: m1.tiny}}
  Group:
    Type: AWS::AutoScaling::AutoScalingGroup
    Properties: {AvailabilityZones: [nova], LaunchConfigurationName: {Ref: Launch}, MinSize: 0, MaxSize: 1}
  Policy: {Type: 'OS::Heat::AccessPolicy', Properties: {AllowedResources: [Server]}}
  User: {Type: 'AWS::IAM::User', Properties: {Policies: [{Ref: Policy}]}}
Outputs:
  references:
    Value:
      Vpc: {Ref: Vpc}
      Subnet: {Ref: Subnet}
      Table: {Ref: Table}
      Routed: {Ref: Routed}
      Gateway: {Ref: Gateway}
      Attached: {Ref: Attached}
      Firewall: {Ref: Firewall}
      Port: {Ref: Port}
      Server: {Ref: Server}
      Address: {Ref: Address}
      Pointed: {Ref: Pointed}
      Launch: {Ref: Launch}
      Group: {Ref: Group}
      Policy: {Ref: Policy}
      User: {Ref: User}
  attributes:
    Value:
      - 'Fn::GetAtt': [Subnet, AvailabilityZone]
      - 'Fn::GetAtt': [Port, PrivateIpAddress]
      - 'Fn::GetAtt': [Server, PublicIp]
      - 'Fn::GetAtt': [Server, PrivateDnsName]
      - 'Fn::GetAtt': [Server, AvailabilityZone]
      - 'Fn::GetAtt': [Address, AllocationId]
      - 'Fn::GetAtt': [Group, InstanceList]
